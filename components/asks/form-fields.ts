import { asObjects, asText, isObject } from "@/lib/json";
import type { Json, JsonObject } from "@/lib/protocol/events";

export interface FormField {
  name: string;
  label: string;
  hint: string;
  required: boolean;
  kind: "text" | "number" | "boolean" | "one" | "many";
  options: { value: string; label: string }[];
  schema: JsonObject;
}

const textsOf = (value: Json | undefined) => (Array.isArray(value) ? value.map(asText) : []);

function optionsOf(schema: JsonObject): FormField["options"] {
  const titles = textsOf(schema.enumNames);
  return [
    ...textsOf(schema.enum).map((value, index) => ({ value, label: titles[index] || value })),
    ...asObjects(schema.oneOf ?? schema.anyOf).map((option) => ({
      value: asText(option.const),
      label: asText(option.title ?? option.const),
    })),
  ];
}

function kindOf({ type }: JsonObject, hasOptions: boolean): FormField["kind"] {
  if (type === "array") return "many";
  if (type === "boolean") return "boolean";
  if (type === "number" || type === "integer") return "number";
  return hasOptions ? "one" : "text";
}

/** The fields of a flat JSON Schema. */
export function fieldsOf({ properties, required }: JsonObject): FormField[] {
  return Object.entries(isObject(properties) ? properties : {}).flatMap(([name, schema]) => {
    if (!isObject(schema)) return [];
    const options = optionsOf(isObject(schema.items) ? schema.items : schema);
    return {
      name,
      label: asText(schema.title) || name,
      hint: asText(schema.description),
      required: textsOf(required).includes(name),
      kind: kindOf(schema, options.length > 0),
      options,
      schema,
    };
  });
}

/** A form's controls as text, by name. A ticked box without a value of its own is "on". */
type Entered = Record<string, string[]>;

function defaultOf({ schema: { default: value, format } }: FormField): string[] {
  if (Array.isArray(value)) return textsOf(value);
  if (typeof value === "boolean") return value ? ["on"] : [];
  const date = new Date(asText(value));
  if (format !== "date-time" || Number.isNaN(date.getTime()))
    return [typeof value === "number" ? String(value) : asText(value)].filter(Boolean);
  return [new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16)];
}

export function defaultsOf(fields: FormField[]): Entered {
  return Object.fromEntries(fields.map((field) => [field.name, defaultOf(field)]));
}

export function enteredIn(form: HTMLFormElement, fields: FormField[]): Entered {
  const data = new FormData(form);
  return Object.fromEntries(fields.map(({ name }) => [name, data.getAll(name).map(String)]));
}

/** The text fields that the user filled in, a line each. */
export function typedLines(fields: FormField[], entered: Entered): string {
  return fields
    .flatMap((field) => {
      const text = entered[field.name]?.[0];
      return field.kind === "text" && text && text !== defaultOf(field)[0] ? `${field.label}: ${text}` : [];
    })
    .join("\n");
}

/** What was entered, in the field's type. Undefined for a field that was left empty. */
export function enteredValue({ kind, schema, required }: FormField, entered: string[]): Json | undefined {
  const [first = ""] = entered;
  if (kind === "boolean") return entered.length > 0;
  // An emptied list must be sent, or its default would take its place.
  if (kind === "many") return entered.length > 0 || required || schema.default ? entered : undefined;
  if (first === "") return undefined;
  if (kind === "number") return Number(first);
  return schema.format === "date-time" ? new Date(first).toISOString() : first;
}

/** Browsers check everything but how many boxes are ticked. */
export function countProblem({ label, schema: { minItems, maxItems } }: FormField, value: Json | undefined) {
  if (!Array.isArray(value)) return undefined;
  if (typeof minItems === "number" && value.length < minItems) return `${label}: choose at least ${minItems}.`;
  if (typeof maxItems === "number" && value.length > maxItems) return `${label}: choose at most ${maxItems}.`;
}
