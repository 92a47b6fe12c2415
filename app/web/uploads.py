"""Takes files out of an upload box."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


def take(key: str) -> list[tuple[str, bytes]]:
    """Each file's name and content. Streamlit would otherwise hold its own copy until the tab is closed."""
    held = st.session_state.get(key) or []
    files = held if isinstance(held, list) else [held]
    taken = [(file.name, file.getvalue()) for file in files]
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return taken
