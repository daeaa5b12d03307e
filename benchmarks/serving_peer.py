"""The peer of serving.py: FastAPI around SetFit, each as its README shows.

    PEER_PYTHON benchmarks/serving_peer.py EXAMPLES.json PORT

Only the head is fitted. Fine-tuning the body would change its weights, but not its speed.
"""

import json
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from setfit import SetFitModel

model = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
model.fit(*json.loads(Path(sys.argv[1]).read_text("utf-8")), num_epochs=1)
app = FastAPI()


class Items(BaseModel):
    items: list[str]


@app.get("/health")
def health() -> dict[str, str]:
    return {"status": "ok"}


@app.post("/v1/predict")
def predict(body: Items) -> dict[str, list[dict[str, str]]]:
    return {"predictions": [{"label": str(label)} for label in model.predict(body.items)]}


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[2]), log_level="warning")
