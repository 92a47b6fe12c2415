"""A box that hands on the file dropped into it, once, and then empties itself."""

from collections.abc import Callable
from uuid import uuid4

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from .state import tab


def file_box(label: str, receive: Callable[[str, bytes], object]) -> None:
    """`receive` gets the name and content. It is no widget callback, which a rerun could cut short for good."""
    state, context = tab(), get_script_run_ctx()
    key = f"{label}:{state.upload_key}"
    file = st.file_uploader(label, key=key, width=380)
    if not file or not context:
        return
    if key.endswith(state.upload_key):  # A new run can begin before the last has ended.
        state.upload_key = uuid4().hex
        receive(file.name, file.getvalue())
    # Streamlit would hold its copy until the tab is closed.
    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    st.rerun()
