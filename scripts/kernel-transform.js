// An AssemblyScript transform, which lets the kernel be written in syntax that TypeScript tools accept.
import { CommonFlags, Node, NodeKind } from 'assemblyscript';

/**
 * The compiler wants an initializer on every global of class type, even one that the host supplies, while its parser
 * forbids one there. This adds one in between, and the import then takes its place.
 */
function allowImportedArrays({ members }) {
  for (const declaration of members.flatMap(({ declarations }) => declarations)) {
    declaration.initializer = Node.createNullExpression(declaration.range);
  }
}

/** TypeScript has no decorators on functions, so a comment that ends in the tag stands for the decorator. */
function inlineIfTagged(node) {
  const { source, start } = node.range;
  if (!/@inline\s*\*\/\s*$/.test(source.text.slice(Math.max(0, start - 20), start))) return;
  node.decorators = [Node.createDecorator(Node.createIdentifierExpression('inline', node.range), null, node.range)];
}

export default class KernelTransform {
  afterParse({ sources }) {
    for (const node of sources.filter(({ isLibrary }) => !isLibrary).flatMap(({ statements }) => statements)) {
      if (node.kind === NodeKind.NamespaceDeclaration && node.is(CommonFlags.Declare)) allowImportedArrays(node);
      if (node.kind === NodeKind.FunctionDeclaration) inlineIfTagged(node);
    }
  }
}
