export const folderName = (path: string): string => path.split(/[/\\]/).findLast(Boolean) ?? path;

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const formatDate = (iso: string): string => dates.format(new Date(iso));

const LONGEST_PARSED = 4000;
const OPERATOR = /\boperator(\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?|[-+*/%^&|~!=,]+| new| delete)/g;
const BRACKETS = /<[^<>()[\]]*>|\([^<>()[\]]*\)|\[[^<>()[\]]*\]/g;

/** A C++ function's own name, without its scopes, arguments and return type. Any other name stays as it is. */
export function ownName(demangled: string): string {
  const operators: string[] = [];
  let rest = demangled
    .slice(0, LONGEST_PARSED)
    .replace(OPERATOR, (operator) => `operator#${operators.push(operator) - 1}`);
  for (let before = ''; before !== rest; rest = rest.replace(BRACKETS, '')) before = rest;
  if (/[<>()]/.test(rest)) return demangled;
  const words = rest.split(/::| /).filter((word) => !/^(const|volatile|&*)$/.test(word));
  return (
    words.at(-1)?.replace(/operator#(\d+)/, (_, index: string) => operators[Number(index)] ?? '') ?? demangled
  );
}
