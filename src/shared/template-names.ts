const ARGUMENTS = '<…>';

/** In `operator<<char>` only the second bracket opens the arguments. */
const OPERATOR = /operator(?:<=>|<<=?|<=?)(?=<|$)/y;

const APOSTROPHE = 0x27;
const OPEN_ROUND = 0x28;
const CLOSE_ROUND = 0x29;
const OPEN_ANGLE = 0x3c;
const CLOSE_ANGLE = 0x3e;

/** Where the arguments that open at `from` end. An angle inside round brackets or quotes is an operator or a letter. */
function endOfArguments(name: string, from: number): number {
  let [angles, rounds] = [0, 0];
  for (let at = from; at < name.length; at++) {
    const letter = name.charCodeAt(at);
    if (letter > CLOSE_ANGLE) continue;
    if (letter === APOSTROPHE && name[at + 2] === "'") at += 2;
    else if (letter === OPEN_ROUND) rounds++;
    else if (letter === CLOSE_ROUND) rounds--;
    else if (rounds > 0) continue;
    else if (letter === OPEN_ANGLE) angles++;
    else if (letter === CLOSE_ANGLE && name[at - 1] !== '-' && --angles === 0) return at + 1;
  }
  return name.length;
}

/** A name without its template arguments: `std::vector<…>::push_back` for every vector's. */
export function templateFamily(name: string): string {
  let [family, from] = ['', 0];
  for (let angle = name.indexOf('<'); angle >= 0; angle = name.indexOf('<', from)) {
    OPERATOR.lastIndex = angle - 'operator'.length;
    const isOperator = angle - from >= 'operator'.length && OPERATOR.test(name);
    family += isOperator ? name.slice(from, OPERATOR.lastIndex) : name.slice(from, angle) + ARGUMENTS;
    from = isOperator ? OPERATOR.lastIndex : endOfArguments(name, angle);
  }
  return family + name.slice(from);
}

export const isFamily = (name: string): boolean => name.includes(ARGUMENTS);
