/** Complete protanopia, deuteranopia and tritanopia in linear RGB (Machado, Oliveira and Fernandes, 2009). */
export const VISIONS = {
  typical: [1, 0, 0, 0, 1, 0, 0, 0, 1],
  protanopia: [0.152286, 1.052583, -0.204868, 0.114503, 0.786281, 0.099216, -0.003882, -0.048116, 1.051998],
  deuteranopia: [0.367322, 0.860646, -0.227968, 0.280085, 0.672501, 0.047413, -0.01182, 0.04294, 0.968881],
  tritanopia: [1.255528, -0.076749, -0.178779, -0.078411, 0.930809, 0.147602, 0.004733, 0.691367, 0.3039],
};

const TO_XYZ = [0.4339, 0.3762, 0.1899, 0.2126, 0.7152, 0.0722, 0.0177, 0.1095, 0.8728];

const times = (matrix, vector) =>
  [0, 3, 6].map((row) => vector.reduce((sum, part, at) => sum + part * matrix[row + at], 0));

const linear = (hex) =>
  [1, 3, 5]
    .map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));

function lab(hex, vision) {
  const seen = times(vision, linear(hex)).map((part) => Math.min(1, Math.max(0, part)));
  const [x, y, z] = times(TO_XYZ, seen).map((part) =>
    part > 0.008856 ? Math.cbrt(part) : 7.787 * part + 16 / 116,
  );
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

/** CIE76. About 2 is the least that can be seen. */
export const difference = (a, b, vision) =>
  Math.hypot(...lab(a, vision).map((part, at) => part - lab(b, vision)[at]));

/** WCAG's ratio. */
export function contrast(a, b) {
  const [dark, light] = [a, b].map((hex) => times(TO_XYZ, linear(hex))[1] + 0.05).sort((x, y) => x - y);
  return light / dark;
}
