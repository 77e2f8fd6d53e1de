import type { Recipe } from './rules';

/** Whether a command hands the changed prerequisites, `$?`, to a compiler or a loop. The shell's own is `$$?`. */
export const compilesChanged = (recipe: string): boolean =>
  recipe
    .split(/[;&|]|(?<!\\)\n/)
    .some(
      (command) =>
        /(?<!\$)\$[({]?\?/.test(command) && /\s-c\s|\$[({](CC|CXX|COMPILE)|\bfor(each)? /.test(command),
    );

/** Gives each compile of such a recipe a rule of its own, which names only its source. `compileReads` is empty for other units. */
export function splitByChangedSource(
  recipes: readonly Recipe[],
  compileReads: (unit: number) => readonly string[],
): Recipe[] {
  // The rest of a command can be too short to be a unit. Those that need its target then follow its inputs in its place.
  const behind = new Map<string, Recipe['inputs']>();
  const split = recipes.flatMap((recipe) => {
    if (!recipe.picksChangedFor) return recipe;
    const inputs = new Map(recipe.inputs.map((input) => [input.path, input]));
    const picked = new Map<number, Recipe>();
    for (const unit of recipe.units) {
      const source = compileReads(unit).find((path) => inputs.has(path));
      if (source) picked.set(unit, { ...recipe, units: [unit], inputs: [inputs.get(source)!] });
    }
    if (picked.has(recipe.units.at(-1)!)) behind.set(recipe.picksChangedFor, recipe.inputs);
    const units = recipe.units.filter((unit) => !picked.has(unit));
    return [
      ...(units.length > 0 ? [{ ...recipe, units, picksChangedFor: undefined }] : []),
      ...picked.values(),
    ];
  });
  return behind.size === 0
    ? split
    : split.map((recipe) => ({
        ...recipe,
        inputs: recipe.inputs.flatMap((input) => [input, ...(behind.get(input.path) ?? [])]),
      }));
}
