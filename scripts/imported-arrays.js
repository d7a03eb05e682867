// An AssemblyScript transform. The compiler wants an initializer on every global of class type, even one that the
// host supplies, while its parser forbids one there. This adds one in between, and the import then takes its place.
import { CommonFlags, Node, NodeKind } from 'assemblyscript';

export default class ImportedArrays {
  afterParse({ sources }) {
    const namespaces = sources
      .flatMap(({ statements }) => statements)
      .filter((node) => node.kind === NodeKind.NamespaceDeclaration && node.is(CommonFlags.Declare));
    for (const { declarations = [] } of namespaces.flatMap(({ members }) => members)) {
      for (const declaration of declarations) declaration.initializer = Node.createNullExpression(declaration.range);
    }
  }
}
