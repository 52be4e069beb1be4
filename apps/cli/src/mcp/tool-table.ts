// A model's API refuses a whole conversation over one keyword in a tool's schema that it does not know. Gemini takes a
// part of OpenAPI, and OpenAI's strict mode another part of JSON Schema. So the tools are listed in what both take.

import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, type Tool as Listed, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { TabholdError } from '@tabhold/protocol/errors';
import { z } from 'zod';
import { ToolCall } from './tool-call.ts';

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  /** Strings, numbers and booleans only: neither API takes an object whose keys are free. */
  input: Shape;
  readOnly?: boolean;
  run(input: z.output<z.ZodObject<Shape>>, call: ToolCall): Promise<unknown>;
}

/** Gives `run` the type of its `input`. */
export function tool<Shape extends z.ZodRawShape>(one: Tool<Shape>): Tool {
  return one as Tool;
}

export function serveTools(server: Server, tools: Tool[], answerWithinMs: number): void {
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(listingOf) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, request) => {
    const call = new ToolCall(request);
    const perform = async (): Promise<unknown> => {
      const found = tools.find(({ name }) => name === params.name);
      if (!found) throw new TabholdError('usage', `There is no tool ${JSON.stringify(params.name)}.`);
      return found.run(inputOf(found, params.arguments ?? {}), call);
    };
    return call.answer(perform(), answerWithinMs);
  });
}

function listingOf({ name, description, input, readOnly }: Tool): Listed {
  const { properties = {}, required } = z.toJSONSchema(z.object(input), { io: 'input' });
  const plain = Object.entries(properties as Record<string, z.core.JSONSchema.JSONSchema>).map(
    ([key, { type, description, enum: choices }]) => [key, { type, description, enum: choices }],
  );
  const inputSchema = { type: 'object', properties: Object.fromEntries(plain), required } as const;
  return { name, description, inputSchema, annotations: readOnly ? { readOnlyHint: true } : undefined };
}

function inputOf({ name, input }: Tool, given: Record<string, unknown>): Record<string, unknown> {
  // In strict mode a model gives every field, with null for those that it means to leave out.
  const checked = z
    .object(input)
    .safeParse(Object.fromEntries(Object.entries(given).filter(([, one]) => one !== null)));
  if (checked.success) return checked.data;
  throw new TabholdError(
    'usage',
    `The input of ${name} is wrong. Nothing was done.\n${z.prettifyError(checked.error)}`,
  );
}
