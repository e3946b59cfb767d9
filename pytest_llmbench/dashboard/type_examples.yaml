# What the editor shows for each task type: a description of its keys, and an example with a reply that passes.
cases:
  - id: classification
    description: "`label` is the right one of the `labels`, which the prompt offers."
    input: I was charged twice this month.
    expected:
      label: billing
      labels: [billing, outage, other]
    reply: '{"label": "billing"}'
  - id: data_extraction
    description: >-
      `fields` has each name with its value: text, a number, a date, a list, or null for what the input does not give.
      `options` lists the values that a field may have. A wrong field never passes.
    input: Order 7731 ships to Lyon on 3 March 2031.
    expected:
      fields: {order: 7731, city: Lyon}
    reply: '{"order": 7731, "city": "Lyon"}'
  - id: ocr_extraction
    description: >-
      `fields` has each name with its value, as read from the image or the scanned text.
      `options` lists the values that a field may have. A wrong field never passes.
    input: "CORNER BAKERY  2 x rye loaf  TOTAL 8.40"
    expected:
      fields: {shop: Corner Bakery, total: 8.40}
    reply: '{"shop": "Corner Bakery", "total": 8.4}'
  - id: rag_qa
    description: >-
      `facts` are phrases that the answer must state, and `forbidden` ones that it must not.
      Set `answer_absent` to true if the context does not answer the question.
    input: How much notice is needed?
    context: Either party may end the lease with 60 days' written notice.
    expected:
      facts: [[60 days, two months]]
    reply: '{"answer_text": "60 days.", "citations_used": ["Either party may end the lease"], "answer_absent": false}'
  - id: summarization
    description: >-
      `points` are phrases that the summary must make, and `forbidden` ones that it must not.
      `format` is bullets or prose.
    input: After a long debate the board moved the launch to May, since the supplier of the screens is late.
    expected:
      points: [May, supplier]
      max_words: 20
    reply: '{"summary": "A late supplier moves the launch to May.", "key_points": ["Launch in May"]}'
  - id: image_description
    description: "`objects` are phrases for what the image shows, and `forbidden` ones for what it does not. Upload the image below."
    input: Describe the picture.
    expected:
      objects: [[bicycle, bike], tree]
    reply: '{"description": "A bike by a tree.", "objects_detected": ["bike", "tree"], "scene_type": "outdoor", "dominant_colors": ["green"]}'
  - id: code_analysis
    description: >-
      Each of the `findings` has a `type` (bug, security, best_practice or performance) and a `location` (a line, a
      range or a function). `tolerated` findings are no false alarms. `language` is that of the review, such as en.
    input: |
      def mean(values):
          return sum(values) / (len(values) - 1)
    expected:
      findings:
        - {type: bug, location: 2}
    reply: '{"findings": [{"type": "bug", "severity": "high", "location": "2", "description": "It divides by one too few.", "recommendation": "Divide by len(values)."}], "overall_assessment": "One bug."}'
  - id: code_documentation
    description: >-
      The input is Python, whose parameters and exceptions are read from the code. `function` names one of several,
      `points` are phrases that the text must make, and `may_raise` allows further exceptions.
    input: |
      def area(width, height):
          return width * height
    expected:
      points: [area]
    reply: '{"docstring": "Return the area of a rectangle.\n\nArgs:\n    width: One side.\n    height: The other side.\n\nReturns:\n    The area.", "parameters": [{"name": "width", "description": "One side."}, {"name": "height", "description": "The other side."}], "returns": "The area.", "raises": [], "examples": ["area(2, 3)"]}'
  - id: refactoring
    description: >-
      `tests` is code that runs after the reply's, in the sandbox, and `stdout` what it must print.
      The other keys are constraints, which the prompt states.
    input: |
      def total(prices):
          result = 0
          for price in prices:
              result = result + price
          return result
    expected:
      tests: print(total([1, 2]), total([]))
      stdout: 3 0
      max_lines: 2
    reply: '{"refactored_code": "def total(prices):\n    return sum(prices)", "changes_summary": ["Uses sum."]}'
  - id: speech_to_text_postprocess
    description: >-
      `phrases` must stay in the clean transcript. Each of the `actions` has a `task`, and may have an `owner` and a
      `deadline`. `forbidden` phrases must not become actions.
    input: so um Dana will uh send the invoice by Friday
    expected:
      actions:
        - {task: send invoice, owner: Dana, deadline: Friday}
    reply: '{"clean_transcript": "Dana will send the invoice by Friday.", "action_items": [{"task": "Send the invoice", "owner": "Dana", "deadline": "Friday"}], "entities_mentioned": [{"name": "Dana", "type": "person"}]}'
  - id: contextual_insight
    description: "`must_include` are phrases for the themes that the insights must raise, and `must_avoid` ones that they must not recommend."
    input: "Sales fell after we raised prices, and support is slow to answer."
    expected:
      must_include: [prices, support]
    reply: '{"insights": ["Test lower prices.", "Add people to support."], "references_to_context": ["we raised prices", "support is slow"], "follow_up_questions": ["Which plan lost most?"], "depth": "moderate"}'
