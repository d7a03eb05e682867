// Writes the host's side of the job boundary, from `describeKernel`.

const ARRAYS = {
  Bytes: 'Uint8Array',
  Ints: 'Int32Array',
  Floats: 'Float32Array',
  Doubles: 'Float64Array',
  Vectors: 'Float32Array',
};

function tableType([table, fields]) {
  const lines = fields.map(({ name, type, doc }) => `    ${doc}\n    ${name}: ${ARRAYS[type] ?? 'number'};`);
  return `  ${table}: {\n${lines.join('\n')}\n  };`;
}

function fieldRows([table, fields]) {
  return fields.map(({ name, type }) => `  ['${table}', '${name}', ${ARRAYS[type] ?? 'Number'}],`);
}

function jobFunction([name, { doc, uses }], { tables, fields }, index) {
  // The runner supplies `thread`.
  const used = [...tables]
    .map(([table, own]) => [table, own.filter((field) => uses.has(`${table}.${field.name}`))])
    .filter(([table, own]) => table !== 'thread' && own.length > 0);
  const picks = used.map(
    ([table, own]) => `    ${table}: Pick<Data['${table}'], ${own.map((field) => `'${field.name}'`).join(' | ')}>;`,
  );
  const list = (written) =>
    fields.flatMap((key, place) => (uses.get(key) === written && !key.startsWith('thread.') ? place : [])).join();
  return `  ${doc.replace(/@job\s*/, '')}
  ${name}: defineJob<{\n${picks.join('\n')}\n  }>({
    name: '${name}',
    index: ${index},
    reads: [${list(false)}],
    writes: [${list(true)}],
  }),`;
}

export function formatBoundary({ tables, fields, constants, jobs }, order) {
  return `// Generated from the *.kernel.ts files by \`npm run kernel\`. Do not edit.
import { defineJob, type Field } from './job.js';

${[...constants].map(([name, { value }]) => `export const ${name} = ${value};`).join('\n')}

/** The kernel takes each field by its place here. */
export const FIELDS: Field[] = [
${[...tables].flatMap(fieldRows).join('\n')}
];

/** Every table that the kernel declares. */
export interface Data {
${[...tables].map(tableType).join('\n')}
}

export const jobs = {
${[...jobs]
  .map((job) =>
    jobFunction(
      job,
      { tables, fields },
      order.findIndex(({ name }) => name === job[0]),
    ),
  )
  .join('\n')}
};
`;
}
