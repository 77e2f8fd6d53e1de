import { flameOptionsSchema } from '../../src/shared/flames';

export const flameRequest = (layout, changes = {}) => ({
  ...flameOptionsSchema.parse({}),
  layout,
  range: null,
  pixels: 30_000,
  ...changes,
});
