/** One process's costs, in the first event of its file. A function is named as callgrind names it. */
export interface CallgrindProfile {
  functions: Map<string, CallgrindFunction>;
  /** What the file itself gives as the sum of all costs. */
  total: number | null;
}

export interface CallgrindFunction {
  name: string;
  library: string;
  self: number;
  /** Each callee's cost, with all that it ran, in the calls from here. */
  callees: Map<CallgrindFunction, { cost: number; calls: number }>;
}

const TOTAL = /^(?:summary|totals): *(\d+)/;

/** cachegrind and callgrind end their files in the same way. */
export function readGrindTotal(lines: Iterable<string>): number | null {
  let total: number | null = null;
  for (const line of lines) total = Number(TOTAL.exec(line)?.[1] ?? NaN) || total;
  return total;
}

/** `(7) name` defines a number, and `(7)` uses it. */
function nameTable(): (text: string) => string {
  const names = new Map<string, string>();
  return (text) => {
    const [, id, name] = /^\((\d+)\) ?(.*)$/.exec(text) ?? [];
    if (id === undefined) return text;
    if (name) names.set(id, name);
    return names.get(id) ?? text;
  };
}

/** For a file with one position on each cost line, as callgrind writes by default. */
export function readCallgrind(lines: Iterable<string>): CallgrindProfile {
  const profile: CallgrindProfile = { functions: new Map(), total: null };
  const [libraryName, functionName] = [nameTable(), nameTable()];
  const functionOf = (name: string, library: string): CallgrindFunction => {
    const key = `${library}\n${name}`;
    let known = profile.functions.get(key);
    if (!known) profile.functions.set(key, (known = { name, library, self: 0, callees: new Map() }));
    return known;
  };

  let library = '';
  let calleeLibrary: string | null = null;
  let current: CallgrindFunction | null = null;
  let callee: CallgrindFunction | null = null;
  let calls: number | null = null;
  for (const line of lines) {
    if (/^[\d+*-]/.test(line)) {
      const cost = Number(line.split(' ')[1] ?? 0);
      if (current && calls === null) current.self += cost;
      else if (current && callee && calls !== null) {
        const sum = current.callees.get(callee) ?? { cost: 0, calls: 0 };
        current.callees.set(callee, { cost: sum.cost + cost, calls: sum.calls + calls });
      }
      calls = null;
    } else if (line.startsWith('fn=')) current = functionOf(functionName(line.slice(3)), library);
    else if (line.startsWith('ob=')) library = libraryName(line.slice(3));
    else if (line.startsWith('cob=')) calleeLibrary = libraryName(line.slice(4));
    else if (line.startsWith('cfn=')) {
      callee = functionOf(functionName(line.slice(4)), calleeLibrary ?? library);
      calleeLibrary = null;
    } else if (line.startsWith('calls=')) calls = Number.parseInt(line.slice(6));
    else profile.total = readGrindTotal([line]) ?? profile.total;
  }
  return profile;
}
