from chainmark.celery import app
from chainmark.practice import stock


@app.task
def restock() -> None:
    stock.restock()
