// Makes schema/kiln.xsd from the table that the reader checks scenes by. `npx vitest run xsd -u` rewrites the file.
import { ELEMENTS } from '../../dist/read/kiln/elements.js';

const SIZE = String.raw`(\d+(\.\d*)?|\.\d+)([eE][+\-]?\d+)?`;
const NUMBER = String.raw`[+\-]?${SIZE}`;
const list = (item, more) => String.raw`[\s,]*${item}([\s,]+${item})${more}[\s,]*`;
const oneOrThree = (item) => `${list(item, '{0}')}|${list(item, '{2}')}`;
const CORNER = String.raw`${NUMBER}([\s,]+${NUMBER}){2}`;

/** For each `ValueType.schema` that is a name. */
const PATTERNS = {
  text: '.+',
  number: NUMBER,
  size: String.raw`\+?${SIZE}`,
  whole: String.raw`\+?${SIZE}`,
  triple: oneOrThree(NUMBER),
  rgb: String.raw`${oneOrThree(String.raw`\+?${SIZE}`)}|#[\da-fA-F]{6}`,
  'quad-corners': list(CORNER, '{3}'),
  corners: list(CORNER, '{2,}'),
};

const indent = (lines) => lines.flat(Infinity).map((line) => `  ${line}`);
const tag = (name, attributes, ...lines) => [
  `<xs:${name}${attributes && ` ${attributes}`}>`,
  ...indent(lines),
  `</xs:${name}>`,
];
const describe = (text) => `<xs:annotation><xs:documentation>${text}</xs:documentation></xs:annotation>`;
const restrict = (name, facets) =>
  tag('simpleType', name && `name="${name}"`, tag('restriction', 'base="xs:token"', facets));
const typeName = (schema) => (Array.isArray(schema) ? schema.join('-or-') : schema);

/** Editors offer the listed words. The pattern lets them through in any case, as the reader does. */
function wordsType(words) {
  const anyCase = words.map((word) => word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`));
  const pattern = [...anyCase, ...(words.includes('true') ? ['0', '1'] : [])].join('|');
  const listed = restrict(
    '',
    words.map((word) => `<xs:enumeration value="${word}"/>`),
  );
  return tag(
    'simpleType',
    `name="${typeName(words)}"`,
    tag('union', '', listed, restrict('', [`<xs:pattern value="${pattern}"/>`])),
  );
}

function elementType(name, { doc, attributes, children = [] }) {
  const choices = children.map((child) => `<xs:element name="${child}" type="${child}"/>`);
  return tag(
    'complexType',
    `name="${name}"`,
    describe(doc),
    choices.length > 0 ? tag('choice', 'minOccurs="0" maxOccurs="unbounded"', choices) : BLANK,
    Object.entries(attributes).map(([key, { type, required, doc }]) =>
      tag(
        'attribute',
        `name="${key}" type="${typeName(type.schema)}"${required ? ' use="required"' : ''}`,
        describe(doc),
      ),
    ),
  );
}

/** An element with no content model at all may not hold even a line break. */
const BLANK = '<xs:sequence><xs:any namespace="urn:kiln:nothing" minOccurs="0"/></xs:sequence>';

export function createXsd() {
  const schemas = Object.values(ELEMENTS).flatMap(({ attributes }) =>
    Object.values(attributes).map(({ type }) => type.schema),
  );
  const types = new Map(schemas.map((schema) => [typeName(schema), schema]));
  const schema = tag(
    'schema',
    'xmlns:xs="http://www.w3.org/2001/XMLSchema"',
    '<xs:element name="scene" type="scene"/>',
    Object.entries(ELEMENTS).map(([name, rule]) => elementType(name, rule)),
    [...types].map(([name, words]) =>
      Array.isArray(words) ? wordsType(words) : restrict(name, [`<xs:pattern value="${PATTERNS[name]}"/>`]),
    ),
  );
  const note =
    "<!-- Kiln's scene format. Generated from src/scene/kiln/elements.ts; `kiln check` tests more than this can. -->";
  return `${['<?xml version="1.0" encoding="UTF-8"?>', note, ...schema].join('\n')}\n`;
}
