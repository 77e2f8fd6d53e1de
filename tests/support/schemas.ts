import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020';

const ajv = new Ajv({ allowUnionTypes: true, allowMatchingProperties: true });
for (const name of ['report', 'comparison'])
  ajv.addSchema(JSON.parse(readFileSync(`docs/schemas/${name}.schema.json`, 'utf8')), `${name}.schema.json`);

/** Null if the value agrees with the published schema, and has no field that the schema leaves out. */
export function schemaErrors(name, value) {
  const validate = ajv.getSchema(`${name}.schema.json`);
  const unknown = Object.keys(value).filter((key) => !(key in validate.schema.properties));
  return unknown.length > 0 ? unknown : (validate(value), validate.errors);
}
