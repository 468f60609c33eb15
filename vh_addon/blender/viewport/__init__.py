"""The viewport preview, and the debugger."""
