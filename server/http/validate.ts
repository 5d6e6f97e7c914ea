import type { Context, Env, HonoRequest, MiddlewareHandler, TypedResponse } from "hono";
import type * as z from "zod";
import { XalError } from "../../lib/errors";
import { jsonReply, type Reply } from "./adapter";

type Target = "json" | "query";

type Validated<Part extends Target, Schema extends z.ZodType> = {
  in: { [Key in Part]: z.input<Schema> };
  out: { [Key in Part]: z.output<Schema> };
};

async function jsonOf(request: HonoRequest): Promise<unknown> {
  const text = await request.text();
  try {
    return JSON.parse(text || "{}");
  } catch (cause) {
    throw new XalError("The request's body is not valid JSON.", 400, { cause });
  }
}

/** Parses one part of a request, refusing it with a message that names the field. */
export function validate<Part extends Target, Schema extends z.ZodType>(
  part: Part,
  schema: Schema,
): MiddlewareHandler<Env, string, Validated<Part, Schema>> {
  return async ({ req }, next) => {
    const result = schema.safeParse(part === "json" ? await jsonOf(req) : req.query());
    if (!result.success)
      throw new XalError(
        result.error.issues.map(({ path, message }) => `${path.join(".") || part}: ${message}`).join("; "),
      );
    req.addValidatedData(part, result.data as object);
    await next();
  };
}

/** The core app is given Node's own response, and takes a plain reply. A plugin's app must return a real Response. */
function answer<Typed>(c: Context, reply: Reply): Response & Typed {
  return (c.env?.outgoing ? reply : new Response(reply.content, reply)) as Response & Typed;
}

/** `c.json` that keeps the value's own type. Hono's rewrites it, and cannot finish on recursive ones such as `Json`. */
export function ok<Value>(c: Context, value: Value): Response & TypedResponse<Value, 200, "json"> {
  return answer(c, jsonReply(value));
}

export function okText(
  c: Context,
  content: string,
  type = "text/plain",
): Response & TypedResponse<string, 200, "text"> {
  return answer(c, { status: 200, headers: { "content-type": `${type}; charset=utf-8` }, content });
}
