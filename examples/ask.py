"""Asks the history about a task: python3 ask.py "what you mean to do" """

import json
import subprocess
import sys

NO_FULL_ANSWER = 3

done = subprocess.run(["git", "scars", "recall", "--json", f"--task={sys.argv[1]}"], stdout=subprocess.PIPE, check=False)
report = json.loads(done.stdout)
if "error" in report:
    sys.exit(report["error"])
for result in report["results"]:
    print(result["record_id"], result["grade"])
for precedent in report["precedents"]:
    print(precedent["commit"][:8], precedent["subject"])
if done.returncode == NO_FULL_ANSWER:
    print("Some records could not be seen.")
