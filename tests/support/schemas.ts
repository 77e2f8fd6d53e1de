import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020';

const ajv = new Ajv({ allowUnionTypes: true, allowMatchingProperties: true });
for (const name of ['report', 'comparison'])
  ajv.addSchema(JSON.parse(readFileSync(`docs/schemas/${name}.schema.json`, 'utf8')), `${name}.schema.json`);

/** Null if the value agrees with the published schema. */
export const schemaErrors = (name, value) => (ajv.validate(`${name}.schema.json`, value), ajv.errors);
