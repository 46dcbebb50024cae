"""Call `kemrp mcp` with the official MCP client.

python examples/mcp_client.py
"""

import asyncio
import os
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client

PROBLEM = "Two pipes working together fill a tank. One fills it in 6 hours and the other in 12. How long do they take?"


async def main() -> None:
    # A client passes on few variables unless told to, and the server needs its key and its KEMRP_* settings.
    server = StdioServerParameters(command=sys.executable, args=["-m", "kemrp", "mcp"], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as client:
        await client.initialize()
        for tool in ("find_math_concepts", "solve_math_problem"):
            result = await client.call_tool(tool, {"problem": PROBLEM})
            print(result.content[0].text)


asyncio.run(main())
