import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Tests run the built package: workers cannot load transformed modules, and hot loops are 5 times slower in them.
    server: { deps: { external: [/\/dist\//] } },
    // A bake uses every core, but not all the time: a second file fills the gaps.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
