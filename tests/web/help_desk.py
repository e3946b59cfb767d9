"""A project that uses most of the product, and models that answer it with faults of their own."""

import json

from endpoint import fails, says
from protocols import Said

MARKUP = "</script><img src=x onerror=\"document.title='owned'\"><!--"
QUEUES = ["billing", "outage", "account"]
CONFIG = """
endpoint: {url}
models:
  - {{name: large, price: {{input: 3, output: 15}}}}
  - {{name: small, price: {{input: 0.02, output: 0.1}}}}
  - {{name: tiny, price: {{input: 0.001, output: 0.002}}}}
prompts:
  terse: {{system: Be brief.}}
  polite: {{system: Be polite.}}
"""
CASES = """
cases:
  - id: route
    data: tickets.csv
    prompt: "Which queue gets this ticket? {{ text }}"
    check:
      - {choice: {want: "{{ queue }}", options: [billing, outage, account]}, name: queue}
      - {max_words: 12, name: brevity}
  - {id: ball, tags: [riddle], prompt: What does the ball cost?, check: [numeric: 0.05]}
  - {id: greeting, prompt: Greet me in Hebrew., check: [contains_all: [שלום]]}
  - {id: essay, prompt: Write an essay., check: [contains_all: [essay]]}
  - {id: apology, prompt: Apologise., rubric: Takes the blame., check: [contains_all: [sorry]]}
  - id: late-parcel
    world: desk:Shop
    prompt: Order A17 never came.
    check: [{calls: {in_order: [find_order, refund], never: [close_account]}, name: procedure}]
  - {id: returns, app: "desk:answer", prompt: Can I return it?, check: [retrieved: {want: [returns-policy]}]}
"""
DESK = f'''
from pytest_llmbench import Output

class Shop:
    def find_order(self, order_id: str) -> dict:
        """Look an order up."""
        return {{"status": "lost", "note": {MARKUP!r}}}

    def refund(self, order_id: str) -> str:
        """Pay an order back."""
        return "Refunded."

    def close_account(self) -> str:
        """Close the account for good."""
        return "Closed."

def answer(question, llm):
    done = llm.client.chat.completions.create(model=llm.model, messages=[{{"role": "user", "content": question}}])
    return Output(done.choices[0].message.content, documents=[{{"id": "returns-policy", "text": {MARKUP!r}}}])
'''


def write(project, url):
    rows = [f"t{n},Ticket {n} is about {QUEUES[n % 3]},{QUEUES[n % 3]},{'de' if n % 4 else 'en'}" for n in range(24)]
    project.write("tickets.csv", "\n".join(["id,text,queue,lang", *rows]))
    for name, text in {"llmbench.yaml": CONFIG.format(url=url), "desk.llm.yaml": CASES, "desk.py": DESK}.items():
        project.write(name, text)


def models(is_worse=False):
    """Once it `is_worse`, small sends each outage to billing, and tiny has lost its way."""

    def behaviour(request):
        prompt, model, lost = request.prompt, request.model, is_worse and request.model == "tiny"
        if model == "judge":
            if "Which number" in prompt:
                return "I cannot tell."
            return (
                fails(400, "no verdict") if "sorry, tiny" in prompt else json.dumps({"score": 0.2, "reasons": "Cold."})
            )
        if "tools" in request.body:
            turn = sum(message["role"] == "tool" for message in request.body["messages"])
            calls = [
                ("find_order", {"order_id": "A17"}),
                ("close_account", {}) if lost else ("refund", {"order_id": "A17"}),
            ]
            return Said(calls=[calls[turn]], first_id=turn) if turn < 2 else "It is done."
        if "Ticket" in prompt:
            queue = prompt.split()[-1]
            return (
                ""
                if lost and queue == "account"
                else "billing"
                if is_worse and model == "small" and queue == "outage"
                else queue
            )
        if "ball" in prompt:
            return "0.05" if model == "large" else f"The bat costs $1.05 and the ball $0.05, says {model}."
        if "essay" in prompt:
            return says("An essay that", finish="length") if lost else "An essay.\r\nIt ends."
        if "Hebrew" in prompt:
            return fails(400, "no Hebrew here") if lost else "שלום, אני model חדש."
        return f"I am sorry, {model}."

    return behaviour
