export const SQL_EXAMPLES = [
  {
    title: 'Slowest pass on each function',
    sql: `SELECT function, arg_max(name, self_us) AS pass, max(self_us) AS us
FROM pass_totals
WHERE function IS NOT NULL AND category = 'pass'
GROUP BY unit, function
ORDER BY us DESC
LIMIT 50`,
  },
  {
    title: 'Time and memory of each file',
    sql: `SELECT file, round(wall_us / 1e6, 2) AS seconds, round(peak_rss_bytes / 2 ** 20) AS mib
FROM units
ORDER BY wall_us DESC`,
  },
  {
    title: 'Spills for each instruction',
    sql: `SELECT function,
  sum(value) FILTER (name = 'code.spills') AS spills,
  sum(value) FILTER (name = 'code.instructions') AS instructions,
  round(spills / instructions, 3) AS ratio
FROM stats
GROUP BY unit, function
HAVING spills > 0
ORDER BY ratio DESC`,
  },
  {
    title: 'Optimisations that were missed',
    sql: `SELECT pass, file, line, message
FROM remarks
WHERE kind = 'missed' AND NOT starts_with(file, '/')
ORDER BY pass DESC, file, line`,
  },
  {
    title: 'Files that depend on each header',
    sql: `SELECT d.file AS header, count(*) AS files, sum(wall_us) AS rebuild_us
FROM dependencies d JOIN units u USING (unit)
WHERE d.file <> u.file AND NOT starts_with(d.file, '/')
GROUP BY header
ORDER BY rebuild_us DESC`,
  },
  {
    title: 'Most iterations, with their lines',
    sql: `SELECT function, metric, count, file, line
FROM iterations LEFT JOIN definitions USING (unit, symbol)
ORDER BY count DESC
LIMIT 50`,
  },
];
