import { expect, test } from 'vitest';
import { Database } from '../../../src/main/session/database';

test('a database that is closed as queries start lets them end, and refuses later ones', async () => {
  for (let round = 0; round < 10; round++) {
    const database = new Database();
    const ask = async (number) => {
      const connection = await database.connect();
      const result = await connection.runAndReadAll(`SELECT ${number}`);
      connection.closeSync();
      return result.getRows()[0][0];
    };
    await ask(0);
    const numbers = Array.from({ length: 20 }, (_, at) => at);
    const answers = Promise.all(numbers.map(ask));
    await database.close();
    expect(await answers).toEqual(numbers);
    await expect(ask(1)).rejects.toThrow('closed');
  }
});
