// Drives a server with the official TypeScript client, which holds every reply to its tool's output schema.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport, getDefaultEnvironment } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main({ command, args, env, calls }) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: { ...getDefaultEnvironment(), ...env } }));
  const { tools } = await client.listTools();
  const { prompts } = await client.listPrompts();
  const replies = [];
  for (const [name, args] of calls) {
    const progress = [];
    const reply = await client.callTool({ name, arguments: args }, undefined, { onprogress: (p) => progress.push(p) });
    replies.push({ failed: reply.isError, value: reply.structuredContent, progress });
  }
  await client.close();
  console.log(JSON.stringify({ tools, prompts, replies }));
}

main(JSON.parse(process.argv[2]));
