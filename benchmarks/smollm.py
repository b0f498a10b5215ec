"""Print SmolLM2's median time, in seconds, for the requests on standard input.

transformers needs an older tokenizers than ours, so this runs in an environment of its own.
"""

import json
import statistics
import sys
import time

from transformers import pipeline

# In float32: 8-bit arithmetic garbles its output.
generate = pipeline("text-generation", "HuggingFaceTB/SmolLM2-1.7B-Instruct", dtype="float32")
times = []
for intent, context in json.load(sys.stdin):
    prompt = f"{context}# {intent}\nReply with only the Python code for the comment."
    start = time.perf_counter()
    generate([{"role": "user", "content": prompt}], max_new_tokens=48, do_sample=False)
    times.append(time.perf_counter() - start)
print(statistics.median(times))
