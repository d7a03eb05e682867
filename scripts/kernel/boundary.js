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

function jobFunction([name, { doc, uses }], tables, index) {
  // The runner supplies `thread`.
  const used = [...tables]
    .map(([table, fields]) => [table, fields.filter((field) => uses.has(`${table}.${field.name}`))])
    .filter(([table, fields]) => table !== 'thread' && fields.length > 0);
  const picks = used.map(
    ([table, fields]) =>
      `    ${table}: Pick<Data['${table}'], ${fields.map((field) => `'${field.name}'`).join(' | ')}>;`,
  );
  const list = (written) =>
    used
      .flatMap(([table, fields]) => fields.map((field) => [`${table}.${field.name}`, ARRAYS[field.type] ?? 'Number']))
      .filter(([key]) => uses.get(key) === written)
      .map(([key, type]) => `'${key}': ${type}`)
      .join(', ');
  return `  ${doc.replace(/@job\s*/, '')}
  ${name}: defineJob<{\n${picks.join('\n')}\n  }>({
    name: '${name}',
    index: ${index},
    reads: { ${list(false)} },
    writes: { ${list(true)} },
  }),`;
}

export function formatBoundary({ tables, fields, constants, jobs }, order) {
  return `// Generated from the *.kernel.ts files by \`npm run kernel\`. Do not edit.
import { defineJob } from './job.js';

${[...constants].map(([name, { value }]) => `export const ${name} = ${value};`).join('\n')}

/** The kernel imports each field by its place here. */
export const FIELDS = ${JSON.stringify(fields)};

/** Every table that the kernel declares. */
export interface Data {
${[...tables].map(tableType).join('\n')}
}

export const jobs = {
${[...jobs]
  .map((job) =>
    jobFunction(
      job,
      tables,
      order.findIndex(({ name }) => name === job[0]),
    ),
  )
  .join('\n')}
};
`;
}
