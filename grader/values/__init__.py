"""The values that checks send and receive: how each kind travels, is compared and is shown."""
