// The build makes this file a bundle of its own, so that no other command parses the SDK.
export { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
export { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
export { ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
export * as z from 'zod';
