app: desk:city_of
cases:
  - {id: city, data: orders.csv, prompt: "{{ message }}", check: [equals: "{{ city }}"]}
