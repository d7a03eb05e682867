// Translates the kernel's expressions to WGSL. Each gives its code and its type, since WGSL converts nothing by itself.
// A literal has the type `int` or `float` until it meets another.
import { NodeKind, operatorTokenToString } from 'assemblyscript';
import { descend, isTable, qualifiedName } from './syntax.js';
import { BUILTINS, CONSTANTS, ELEMENTS, TYPES } from './wgsl-builtins.js';

/** Of two types, the later here serves for both. */
const RANKS = ['int', 'bool', 'i32', 'u32', 'float', 'f32'];

export function refuse({ range }) {
  const place = `${range.source.normalizedPath}:${range.source.lineAt(range.start)}`;
  throw new Error(`${place}: the GPU runs this too, and "${range}" has no WGSL; see docs/architecture.md`);
}

export function typeOf(node) {
  const type = { u8: 'i32', usize: 'i32' }[node.range] ?? String(node.range);
  return type in TYPES || type === 'void' ? type : refuse(node);
}

export const concrete = (type) => ({ int: 'i32', float: 'f32' })[type] ?? type;

const commonType = (values) => values.map(({ type }) => type).sort((a, b) => RANKS.indexOf(b) - RANKS.indexOf(a))[0];

export function convert({ code, type }, to) {
  return type === to ? code : `${TYPES[concrete(to)]}(${code})`;
}

/** Translates within one function. `locals` holds the types of its variables, and `helpers` takes new functions. */
export class Expressions {
  locals = new Map();
  helpers = [];

  constructor(name, resolve) {
    this.name = name;
    this.resolve = resolve;
  }

  as(node, type) {
    return convert(this.of(node), type);
  }

  of(node) {
    const constant = CONSTANTS[node.range];
    if (constant) return { code: constant, type: 'float' };
    return this[NodeKind[node.kind]]?.(node) ?? refuse(node);
  }

  /** The name and the type of a table's field. */
  fieldOf({ kind, expression, property }) {
    const table = kind === NodeKind.PropertyAccess && this.resolve(expression);
    if (!table || !isTable(table)) return undefined;
    const field = table.members
      .flatMap((member) => member.declarations)
      .find(({ name }) => name.text === property.text);
    return { name: `${table.name.text}_${property.text}`, type: typeOf(field.type) };
  }

  True = () => ({ code: 'true', type: 'bool' });
  False = () => ({ code: 'false', type: 'bool' });
  Parenthesized = ({ expression }) => this.of(expression);
  Assertion = ({ expression, toType }) => ({ code: this.as(expression, typeOf(toType)), type: typeOf(toType) });

  Literal({ range }) {
    const text = String(range).replaceAll('_', '');
    return /^(0[xb].*|\d+)$/.test(text) ? { code: String(Number(text)), type: 'int' } : { code: text, type: 'float' };
  }

  Identifier(node) {
    if (this.locals.has(node.text)) return { code: `${node.text}_`, type: this.locals.get(node.text) };
    const global = this.resolve(node) ?? refuse(node);
    const type = global.type ? typeOf(global.type) : new Expressions('', this.resolve).of(global.initializer).type;
    return { code: qualifiedName(global), type };
  }

  PropertyAccess(node) {
    const { name, type } = this.fieldOf(node) ?? refuse(node);
    return { code: type in ELEMENTS ? `${name}_start()` : `${name}()`, type };
  }

  ElementAccess({ expression, elementExpression }) {
    const index = this.as(elementExpression, 'i32');
    const field = this.fieldOf(expression);
    if (field) return { code: `${field.name}(${index})`, type: ELEMENTS[field.type] };
    const type = this.locals.get(expression.text);
    if (type) return { code: `read${type}(${expression.text}_, ${index})`, type: ELEMENTS[type] };
    const scratch = this.resolve(expression) ?? refuse(expression);
    return { code: `${qualifiedName(scratch)}[${index}]`, type: typeOf(scratch.initializer.typeArguments[0]) };
  }

  UnaryPrefix(node) {
    const operator = operatorTokenToString(node.operator);
    if (operator === '!') return { code: `(!${this.as(node.operand, 'bool')})`, type: 'bool' };
    const { code, type } = this.of(node.operand);
    return operator === '-' || operator === '~' ? { code: `(${operator}${code})`, type } : refuse(node);
  }

  Binary(node, operator = operatorTokenToString(node.operator).replace(/(?<=[=!]=)=/, '')) {
    const [left, right] = [this.of(node.left), this.of(node.right)];
    if (operator === '<<' || operator === '>>')
      return { code: `(${left.code} ${operator} ${convert(right, 'u32')})`, type: left.type };
    const type = operator === '&&' || operator === '||' ? 'bool' : commonType([left, right]);
    const compares = /^([<>]=?|[=!]=)$/.test(operator);
    // What a quotient of whole literals is depends on where it stands.
    if ((!compares && /[=>]$/.test(operator)) || (operator === '/' && type === 'int')) refuse(node);
    const [a, b] = [left, right].map((value) => (value.type === 'int' ? value.code : convert(value, type)));
    return { code: `(${a} ${operator} ${b})`, type: compares ? 'bool' : type };
  }

  /** WGSL's `select` evaluates both sides. So a choice between calls becomes a function of its own. */
  Ternary(node) {
    const values = [this.of(node.ifThen), this.of(node.ifElse)];
    const type = concrete(commonType(values));
    const [yes, no] = values.map((value) => convert(value, type));
    const condition = this.as(node.condition, 'bool');
    if (!/\w_\w+\(/.test(yes + no)) return { code: `select(${no}, ${yes}, ${condition})`, type };
    const used = new Set([...descend(node)].map(([{ text }]) => text).filter((text) => this.locals.has(text)));
    const parameters = [...used].map((local) => `${local}_: ${TYPES[this.locals.get(local)]}`);
    const name = `${this.name}${this.helpers.length}`;
    this.helpers.push(
      `fn ${name}(${parameters}) -> ${TYPES[type]} { if ${condition} { return ${yes}; } return ${no}; }`,
    );
    return { code: `${name}(${[...used].map((local) => `${local}_`)})`, type };
  }

  Call(node) {
    const callee = this.resolve(node.expression);
    const name = callee ? qualifiedName(callee) : String(node.expression.range);
    const values = node.args.map((argument) => this.of(argument));
    if (BUILTINS.has(name)) {
      const { parameters, result, template } = BUILTINS.get(name);
      const generic = concrete(commonType(values.filter((_, i) => parameters[i] === 'T')));
      const bind = (type) => (type === 'T' ? (node.typeArguments ? typeOf(node.typeArguments[0]) : generic) : type);
      const code = template.replace(/\$(\d)/g, (_, i) => convert(values[i - 1], bind(parameters[i - 1])));
      return { code, type: bind(result) };
    }
    const { parameters, returnType } = callee?.signature ?? refuse(node);
    const list = values.map((value, i) => convert(value, typeOf(parameters[i].type)));
    return { code: `${name}(${list.join(', ')})`, type: typeOf(returnType) };
  }
}
