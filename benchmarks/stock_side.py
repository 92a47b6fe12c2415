"""LlamaIndex with its defaults, on Quoth's models. side_by_side.py runs it, in an environment of its own."""

import json
import sys
import time

began = time.perf_counter()


def main(folder: str, embedder: str, writer: str, questions: list[str]) -> None:
    import faiss
    from llama_index.core import Settings, SimpleDirectoryReader, StorageContext, VectorStoreIndex
    from llama_index.core.query_engine import CitationQueryEngine
    from llama_index.embeddings.huggingface import HuggingFaceEmbedding
    from llama_index.llms.huggingface import HuggingFaceLLM
    from llama_index.vector_stores.faiss import FaissVectorStore

    Settings.embed_model = HuggingFaceEmbedding(embedder)
    width = len(Settings.embed_model.get_text_embedding("width"))
    storage = StorageContext.from_defaults(vector_store=FaissVectorStore(faiss.IndexFlatL2(width)))
    documents = SimpleDirectoryReader(folder, recursive=True).load_data()
    index = VectorStoreIndex.from_documents(documents, storage_context=storage)
    result = {"ingest": time.perf_counter() - began, "passages": len(index.index_struct.nodes_dict), "write": []}

    if questions:
        Settings.llm = HuggingFaceLLM(model_name=writer, tokenizer_name=writer, max_new_tokens=80, is_chat_model=True)
        engine = CitationQueryEngine.from_args(index)
    for question in questions:
        asked = time.perf_counter()
        engine.query(question)
        result["write"].append(time.perf_counter() - asked)
    print(json.dumps(result))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
