// Finds the kernel's jobs, and the fields that each reads and writes through all that it calls.
import { NodeKind } from 'assemblyscript';
import { descend, docOf, isAssignment, isStep, isTable, isTagged } from './syntax.js';

/** Returns a function that gives the top-level declaration which a name stands for, where a node uses it. */
export function createResolver(sources) {
  const scopes = new Map(sources.map(({ internalPath }) => [internalPath, new Map()]));
  const imports = [];
  for (const { internalPath, statements } of sources) {
    for (const statement of statements) {
      for (const node of statement.declarations ?? [statement]) {
        if (statement.kind === NodeKind.Import) imports.push([internalPath, statement.internalPath, node]);
        else if (node.name) scopes.get(internalPath).set(node.name.text, node);
      }
    }
  }
  for (const [into, from, { name, foreignName }] of imports) {
    scopes.get(into).set(name.text, scopes.get(from).get(foreignName.text));
  }
  return (node) =>
    node.kind === NodeKind.Identifier ? scopes.get(node.range.source.internalPath).get(node.text) : undefined;
}

/** Whether an array may be changed through this use of it. A use that cannot be followed counts as a change. */
function mayWrite([use, parent, outer, ...rest], resolve, seen = new Set()) {
  const through = (variable, scope) => {
    if (seen.has(variable)) return false;
    seen.add(variable);
    const isUse = ([node]) => node.kind === NodeKind.Identifier && node.text === variable.text && node !== variable;
    return [...descend(scope)].some((line) => isUse(line) && mayWrite(line, resolve, seen));
  };
  switch (parent.kind) {
    case NodeKind.ElementAccess:
      return isStep(outer) || (isAssignment(outer) && outer.left === parent);
    case NodeKind.PropertyAccess:
      return parent.property.text !== 'address';
    case NodeKind.VariableDeclaration:
      return through(parent.name, rest.at(-1));
    case NodeKind.Call: {
      const callee = resolve(parent.expression);
      return !callee?.body || through(callee.signature.parameters[parent.args.indexOf(use)].name, callee.body);
    }
    default:
      return true;
  }
}

/** Maps each `table.field` that a job can reach to whether it may be written. */
function findUses(job, tables, resolve) {
  const uses = new Map();
  const reached = new Set([job]);
  for (const declaration of reached) {
    for (const [node, ...ancestors] of descend(declaration)) {
      const target = resolve(node);
      if (target && !isTable(target)) reached.add(target);
      if (!target || !isTable(target) || ancestors[0].kind !== NodeKind.PropertyAccess) continue;
      const name = ancestors[0].property.text;
      const field = tables.get(target.name.text).find((one) => one.name === name);
      const key = `${target.name.text}.${name}`;
      if (field) uses.set(key, uses.get(key) || (/^[A-Z]/.test(field.type) && mayWrite(ancestors, resolve)));
    }
  }
  return uses;
}

function mapOnce(entries) {
  const map = new Map(entries);
  const repeat = entries.find(([name, value]) => map.get(name) !== value);
  if (repeat) throw new Error(`the kernel declares "${repeat[0]}" twice`);
  return map;
}

/** The tables, the constants tagged `@shared` and the functions tagged `@job`, each by name; and all fields. */
export function describeKernel(sources) {
  const statements = sources.flatMap((source) => source.statements);
  const describeField = (member) => {
    const [{ name, type }] = member.declarations;
    return { name: name.text, type: type.range.toString(), doc: docOf(member) };
  };
  const tables = mapOnce(
    statements.filter(isTable).map(({ name, members }) => [name.text, members.map(describeField)]),
  );
  const constants = mapOnce(
    statements
      .filter((node) => node.kind === NodeKind.Variable && isTagged(node, 'shared'))
      .map(({ declarations: [{ name, initializer }] }) => [name.text, { value: initializer.range.toString() }]),
  );
  const resolve = createResolver(sources);
  const jobs = mapOnce(
    statements
      .filter((node) => node.kind === NodeKind.FunctionDeclaration && isTagged(node, 'job'))
      .map((job) => [job.name.text, { doc: docOf(job), uses: findUses(job, tables, resolve) }]),
  );
  const fields = [...tables].flatMap(([table, list]) => list.map(({ name }) => `${table}.${name}`));
  return { tables, fields, constants, jobs };
}
