"""The parts of a running Hub that a namespace works with."""

from tockwork_server.hub import Hub

Parts = Hub
