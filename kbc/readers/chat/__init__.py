"""Exports of chats and logs of agents, as conversations."""
