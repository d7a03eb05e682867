import { readFiles } from '../../support/scene-files.ts';

export function read(body, { version = '3.0.0', files, defines } = {}) {
  return readFiles(
    { 's.xml': `<scene version="${version}">\n${body}\n</scene>`, ...files },
    { defines, texelSize: 0.05 },
  );
}
export const RECTANGLE = '<shape type="rectangle"/>';
export const shape = (type, inside = '') => `<shape type="${type}">${inside}</shape>`;
export const toWorld = (steps) => `<transform name="to_world">${steps}</transform>`;
export const filename = (name) => `<string name="filename" value="${name}"/>`;
export const float = (name, value) => `<float name="${name}" value="${value}"/>`;
export const diffuse = (inside) => `<bsdf type="diffuse">${inside}</bsdf>`;
