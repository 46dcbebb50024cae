"""From settings to a chat model that is ready to call."""

import logging

from kemrp.core.settings import Settings
from kemrp.models.chat import Chat, ChatRunnable
from kemrp.models.providers import choose_model

log = logging.getLogger("kemrp")


def load_chat(settings: Settings, own_model: ChatRunnable | None = None) -> Chat:
    chat = _named(settings) if own_model is None else Chat(own_model)
    chat.profile = chat.profile.overridden(settings)
    return chat


def _named(settings: Settings) -> Chat:
    choice = choose_model(settings)
    chat: Chat
    if choice.provider == "local":
        from kemrp.models.local import LocalChat

        chat = LocalChat(choice.name)
    else:
        from kemrp.models.hosted import HostedChat

        chat = HostedChat(choice, settings.extra_body)
    log.info("Model: %s", chat.choice)
    return chat
