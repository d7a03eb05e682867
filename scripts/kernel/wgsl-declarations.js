// Translates the kernel's functions and variables to WGSL. The names of local variables end in an underscore, which
// keeps them clear of WGSL's many reserved words.
import { CommonFlags, NodeKind, operatorTokenToString } from 'assemblyscript';
import { descend, isAssignment, isStep, qualifiedName } from './syntax.js';
import { TYPES } from './wgsl-builtins.js';
import { concrete, convert, Expressions, refuse, typeOf } from './wgsl-expressions.js';

class Statements extends Expressions {
  statement(node) {
    return node ? (this[`${NodeKind[node.kind]}Statement`]?.(node) ?? refuse(node)) : '';
  }

  /** The variables that `translate` declares are forgotten afterward. */
  scope(translate) {
    const outer = new Map(this.locals);
    const code = `{\n${translate()}\n}`;
    this.locals = outer;
    return code;
  }

  block = (node) => (node.kind === NodeKind.Block ? this.statement(node) : this.scope(() => this.statement(node)));

  /** An expression that stands for what it does. */
  effect(node) {
    if (node.kind === NodeKind.Comma) return node.expressions.map((part) => this.effect(part)).join(' ');
    if (!isStep(node) && !isAssignment(node)) return `${this.of(node).code};`;
    const operator = operatorTokenToString(node.operator);
    if (isStep(node)) return `${this.of(node.operand).code}${operator};`;
    const { code, type } = this.of(node.left);
    const value = convert(operator === '=' ? this.of(node.right) : this.Binary(node, operator.slice(0, -1)), type);
    return code.endsWith(')') ? `${code.slice(0, -1).replace('(', '_set(')}, ${value});` : `${code} = ${value};`;
  }

  BlockStatement = ({ statements }) => this.scope(() => statements.map((node) => this.statement(node)).join('\n'));
  ExpressionStatement = ({ expression }) => this.effect(expression);
  BreakStatement = () => 'break;';
  ContinueStatement = () => 'continue;';
  ReturnStatement = ({ value }) => `return ${value ? this.as(value, this.result) : ''};`;
  WhileStatement = ({ condition, body }) => `while ${this.as(condition, 'bool')} ${this.block(body)}`;

  DoStatement({ condition, body }) {
    return `loop { ${this.block(body)} continuing { break if !${this.as(condition, 'bool')}; } }`;
  }

  ForStatement({ initializer, condition, incrementor, body }) {
    return this.scope(
      () => `${this.statement(initializer)}
loop { if !${this.as(condition, 'bool')} { break; } ${this.block(body)} continuing { ${incrementor ? this.effect(incrementor) : ''} } }`,
    );
  }

  IfStatement({ condition, ifTrue, ifFalse }) {
    return `if ${this.as(condition, 'bool')} ${this.block(ifTrue)}${ifFalse ? ` else ${this.block(ifFalse)}` : ''}`;
  }

  VariableStatement({ declarations }) {
    const declare = (node) => {
      const value = node.initializer && this.of(node.initializer);
      const type = node.type ? typeOf(node.type) : concrete(value.type);
      this.locals.set(node.name.text, type);
      const keyword = node.is(CommonFlags.Const) ? 'let' : 'var';
      return `${keyword} ${node.name.text}_: ${TYPES[type]}${value ? ` = ${convert(value, type)}` : ''};`;
    };
    return declarations.map(declare).join('\n');
  }
}

function translateFunction({ signature, body }, statements) {
  const changed = [...descend(body)].flatMap(([node]) =>
    isAssignment(node) || isStep(node) ? (node.left ?? node.operand).text : [],
  );
  const parameters = signature.parameters.map(({ name, type }) => {
    statements.locals.set(name.text, typeOf(type));
    return `${name.text}_: ${TYPES[typeOf(type)]}`;
  });
  // WGSL's parameters are constant, so copies hide those that change.
  const copies = [...statements.locals.keys()].flatMap((name) =>
    changed.includes(name) ? `var ${name}_ = ${name}_;` : [],
  );
  statements.result = typeOf(signature.returnType);
  const result = statements.result === 'void' ? '' : ` -> ${TYPES[statements.result]}`;
  const code = `fn ${statements.name}(${parameters.join(', ')})${result} {{ ${copies.join(' ')} ${statements.block(body)} }}`;
  return [code, ...statements.helpers].join('\n');
}

/** A function, a constant, or a variable or scratch array, of which each invocation has its own. */
export function translate(node, resolve) {
  const name = qualifiedName(node);
  const statements = new Statements(name, resolve);
  if (node.kind === NodeKind.FunctionDeclaration) return translateFunction(node, statements);
  const { expression, typeArguments, args } = node.initializer ?? refuse(node);
  if (expression?.text === 'reserve')
    return `var<private> ${name}: array<${TYPES[typeOf(typeArguments[0])]}, ${statements.of(args[0]).code}>;`;
  const value = statements.of(node.initializer);
  const keyword = node.is(CommonFlags.Const) ? 'const' : 'var<private>';
  return `${keyword} ${name} = ${node.type ? convert(value, typeOf(node.type)) : value.code};`;
}
