// Small questions about AssemblyScript's syntax tree.
import { CommonFlags, Node, NodeKind, Token } from 'assemblyscript';

export const isAssignment = ({ kind, operator }) =>
  kind === NodeKind.Binary && operator >= Token.Equals && operator <= Token.Caret_Equals;
export const isStep = ({ kind, operator }) =>
  (kind === NodeKind.UnaryPrefix || kind === NodeKind.UnaryPostfix) &&
  (operator === Token.Plus_Plus || operator === Token.Minus_Minus);

/** A top-level declaration's name in WGSL, such as `surface_marginOf`. */
export function qualifiedName({ name, range }) {
  return `${/([\w-]+)\.kernel$/.exec(range.source.internalPath)[1].replaceAll('-', '')}_${name.text}`;
}

/** The doc comment just before a declaration, or ''. */
export function docOf({ range: { source, start } }) {
  return /(\/\*\*(?:(?!\*\/).)*\*\/)\s*$/s.exec(source.text.slice(Math.max(0, start - 2000), start))?.[1] ?? '';
}

/** TypeScript has no decorators on functions or constants, so a tag in the doc comment stands for one. */
export function isTagged(node, tag) {
  return new RegExp(`@${tag}\\b`).test(docOf(node));
}

/** A `declare namespace`: data that the host supplies. */
export function isTable(node) {
  return node.kind === NodeKind.NamespaceDeclaration && node.is(CommonFlags.Declare);
}

/** Every node below this one, as a list of it and its ancestors. The name after a dot is no node of its own. */
export function* descend(node, ancestors = []) {
  const line = [node, ...ancestors];
  yield line;
  for (const [key, value] of Object.entries(node)) {
    if (key === 'property') continue;
    for (const child of [value].flat()) if (child instanceof Node) yield* descend(child, line);
  }
}
