/** The prerequisites in a dependency file of `-MD` whose target is a plain word. */
export function readPrerequisites(rule: string): string[] {
  const [first = ''] = rule.replace(/\\\r?\n/g, ' ').split(/\r?\n/);
  const words = first.slice(first.indexOf(':') + 1).match(/(\\ |[^ \t])+/g) ?? [];
  return words.map((word) => word.replace(/\\([ #:])/g, '$1').replaceAll('$$', '$'));
}
