export const PREVIEW_MODES = ['lit', 'light', 'false-color', 'tiles'] as const;
/** With materials; the light alone, on white; illuminance in false colour; or each tile in a tint of its own. */
export type PreviewMode = (typeof PREVIEW_MODES)[number];

export const SHADINGS = ['smooth', 'flat'] as const;
/** From the atlases, or from each tile's own value. */
export type Shading = (typeof SHADINGS)[number];
