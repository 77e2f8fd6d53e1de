import fc from 'fast-check';
import { join, split } from 'shlex';
import { expect, test } from 'vitest';
import { redactArguments } from '../../src/shared/redaction/arguments';
import { Secrets } from '../../src/shared/redaction/secrets';

test.each([
  ['gcc -DAPI_KEY=abc -c a.c', 'gcc -DAPI_KEY=[redacted] -c a.c'],
  ['gcc -D DB_PASSWORD=abc -O2', 'gcc -D DB_PASSWORD=[redacted] -O2'],
  [`gcc -c '-DKEY="a b"' a.c`, 'gcc -c -DKEY=[redacted] a.c'],
  ['-DAPI_KEY=\\"abc\\" -g', '-DAPI_KEY=[redacted] -g'],
  ['-Wp,-DTOKEN=a,b,-DN=4,-DSECRET=c', '-Wp,-DTOKEN=[redacted],-DN=4,-DSECRET=[redacted]'],
  [
    'env AWS_SECRET_ACCESS_KEY=abc make PGPASSWORD="a b" all',
    'env AWS_SECRET_ACCESS_KEY=[redacted] make PGPASSWORD=[redacted] all',
  ],
  ['deploy --token abc --api-key=def -v', 'deploy --token [redacted] --api-key=[redacted] -v'],
  [`rustc --cfg 'secret="abc"' -O`, 'rustc --cfg secret=[redacted] -O'],
  [
    '-DapiKey=abc -DclientSecret=d -DSMTP_PASS=e',
    '-DapiKey=[redacted] -DclientSecret=[redacted] -DSMTP_PASS=[redacted]',
  ],
  ['cmake -DAUTH_TOKEN:STRING=abc ..', 'cmake -DAUTH_TOKEN:STRING=[redacted] ..'],
  [`sh -c 'TOKEN="a b" make; make check'`, `sh -c 'TOKEN=[redacted] make; make check'`],
  [`make CFLAGS='-DKEY=abc -O2'`, `make 'CFLAGS=-DKEY=[redacted] -O2'`],
  ['TOKEN=$(echo abc) make', 'TOKEN=[redacted] make'],
  ['-DURL=https://me:p/w@example.com/x', '-DURL=https://[redacted]@example.com/x'],
  ['git clone https://abc@example.com/x', 'git clone https://[redacted]@example.com/x'],
  [`curl -H 'Authorization: Bearer abc'`, `curl -H 'Authorization: [redacted]'`],
])('%s is redacted', (given, shown) => {
  expect(redactArguments(given)).toBe(shown);
  expect(redactArguments(shown)).toBe(shown);
});

test.each([
  '-DKEYBOARD=us -DMAX_TOKENS=4096 -DMONKEY=george -DTOKENIZER=fast -DAUTHOR=someone',
  '-fpass-plugin=a.so -Wno-keyword-macro -Rpass=inline -Wno-unknown-token a.c -lsecret a.o',
  '-DKEY_SIZE=2048 -DUSE_PASSWORD=1 -DWITH_SECRET=ON -DAPI_KEY a.c --with-secret b.c',
  `rustc --extern token=deps/libtoken.rlib --cfg 'feature="secret"' --crate-name secret`,
  '-ffile-prefix-map=/src/secret=/usr/src --password-file list PWD=/src',
  'http://localhost:8080/a@b ssh://git@example.com/x',
])('%s stays as it is', (given) => {
  expect(new Secrets().learn(given).inCommand(given)).toBe(given);
});

test('no value survives, however it is spelled and quoted, and the words around it do', () => {
  const core = fc.stringMatching(/^Z[0-9]{5}[A-Z]{4}$/);
  const noise = fc.string({ unit: fc.constantFrom(...' \'"\\$&;|=:@#()é\n,'), maxLength: 4 });
  const name = fc.constantFrom('API_KEY', 'dbPassword', 'GITHUB_TOKEN', 'client_secret', 'KEY');
  const form = fc.constantFrom(
    (name, value) => [`-D${name}=${value}`],
    (name, value) => ['-D', `${name}="${value}"`],
    (name, value) => [`-Wp,-D${name}=${value}`],
    (name, value) => [`${name}=${value}`],
    (name, value) => [`--${name}`, value],
    (name, value) => [`CFLAGS=${join(['-g', `-D${name}=${value}`])}`],
  );
  const secret = fc.tuple(
    form,
    name,
    noise,
    core,
    noise.map((text) => text || '-'),
    core,
    noise,
  );
  fc.assert(
    fc.property(secret, fc.nat(2), ([form, name, ...parts], shells) => {
      let words = ['tool', '-O2', ...form(name, parts.join('')), 'last.c'];
      for (let depth = 0; depth < shells; depth++) words = ['sh', '-c', join(words)];
      const secrets = new Secrets().learn(join(words));

      let shown = split(redactArguments(join(words)));
      for (let depth = 0; depth < shells; depth++) shown = split(shown[2]);
      expect([...shown.slice(0, 2), shown.at(-1)]).toEqual(['tool', '-O2', 'last.c']);
      expect(shown.join(' ')).not.toMatch(/Z\d/);
      expect(secrets.inText(`error: can't use '${parts[1]}' or ${parts[3]}`)).not.toMatch(/Z\d/);
    }),
    { numRuns: 3000 },
  );
});

test('a value is known under another name, and where a message was cut in it', () => {
  const secrets = new Secrets()
    .learn('make TOKEN=abcdef123456')
    .learnEnvironment({ API_KEY: 'from-outside' });
  expect(secrets.inCommand('cc -DA=abcdef123456 -DB=from-outside')).toBe('cc -DA=[redacted] -DB=[redacted]');
  expect(secrets.inText('error: no abcdef1…')).toBe('error: no [redacted]…');
});
