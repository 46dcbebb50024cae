"""A LangChain agent that hands math to KEMRP.

pip install langchain
python examples/agent.py openai:gpt-6-luna
"""

import sys

from langchain.agents import create_agent

import kemrp

PROBLEM = "Two pipes working together fill a tank. One fills it in 6 hours and the other in 12. How long do they take?"

agent = create_agent(
    sys.argv[1],
    tools=[kemrp.as_tool(), kemrp.as_concepts_tool()],
    system_prompt="You are a tutor. Use the tools for math.",
)
messages = agent.invoke({"messages": PROBLEM})["messages"]

for message in messages:
    if isinstance(solution := getattr(message, "artifact", None), kemrp.Solution):
        print(f"KEMRP: {solution.answer} ({solution.status})")
print(f"Agent: {messages[-1].text}")
