// Lets the kernel be written in syntax that TypeScript tools accept.
import { Node, NodeKind } from 'assemblyscript';
import { isTable, isTagged } from './syntax.js';

function decorator(name, { range }, ...words) {
  const parameters = words.map((word) => Node.createStringLiteralExpression(word, range));
  return [Node.createDecorator(Node.createIdentifierExpression(name, range), parameters, range)];
}

/**
 * Imports each field by its place in `fields`, where `addRestart` finds it. The compiler wants an initializer on every global of class
 * type, even one that the host supplies, while its parser forbids one there. This adds one in between, and the import replaces it.
 */
function importFields({ name, members }, fields) {
  for (const field of members.flatMap(({ declarations }) => declarations)) {
    field.initializer = Node.createNullExpression(field.range);
    field.decorators = decorator('external', field, 'data', String(fields.indexOf(`${name.text}.${field.name.text}`)));
  }
}

export function adaptSyntax(sources, fields) {
  for (const node of sources.flatMap(({ statements }) => statements)) {
    if (isTable(node)) importFields(node, fields);
    if (node.kind === NodeKind.FunctionDeclaration && isTagged(node, 'inline'))
      node.decorators = decorator('inline', node);
  }
}
