"""Stop a served run before it reasons, choose the concepts, and let it go on.

kemrp serve
python examples/step_through.py http://127.0.0.1:2024
"""

import sys

from langgraph_sdk import get_sync_client

PROBLEM = "Two pipes working together fill a tank. One fills it in 6 hours and the other in 12. How long do they take?"

client = get_sync_client(url=sys.argv[1], api_key=None)
thread = client.threads.create()["thread_id"]

paused = client.runs.wait(thread, "kemrp", input={"problem": PROBLEM}, interrupt_before=["reason"])
print("Found:", ", ".join(paused["concepts"]))

client.threads.update_state(thread, {"concepts": ["unit rate"]})
solution = client.runs.wait(thread, "kemrp", input=None)
print("Shown:", ", ".join(solution["shown"]))
print(f"Answer: {solution['answer']} ({solution['status']})")
