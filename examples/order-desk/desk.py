from openai import OpenAI


def city_of(order):
    ask = f'Order: "{order}"\n\nWhich city does this order go to? Answer with one word.'
    done = OpenAI().chat.completions.create(
        model="gpt-5-mini", messages=[{"role": "user", "content": ask}], temperature=0
    )
    return done.choices[0].message.content
