"""`python -m benchmarks.batched eval ...` is `kemrp eval ...`, with `--model local` answered by server.py."""

import httpx
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.runnables import RunnableConfig

from benchmarks.batched import ADDRESS
from kemrp import cli
from kemrp.models import local
from kemrp.models.chat import Request

client = httpx.Client(base_url="http://{}:{}".format(*ADDRESS), timeout=None, limits=httpx.Limits(), trust_env=False)


def send(chat: local.LocalChat, request: Request, config: RunnableConfig, seconds: float) -> BaseMessage:
    if request.temperature:
        raise ValueError("The batched server does not sample.")
    messages = convert_to_openai_messages(request.messages)
    asked = {"messages": messages, "pattern": request.pattern, "max_tokens": request.max_tokens}
    text, ending, read, written = client.post("/", json=asked).json().values()
    usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
    return AIMessage(text, response_metadata={"finish_reason": ending}, usage_metadata=usage)


def install() -> None:
    local._load = lambda folder: None
    local.LocalChat._send = send
    local.LocalChat.parallel_calls = 48


if __name__ == "__main__":
    install()
    cli.main()
