"""ultralytics' track(), in a process of its own: track_peer.py VIDEO SIZE_PX OUTPUT"""

import os
import pickle
import sys
import time
from pathlib import Path

import torch  # before crashflow, so that the peer keeps the default way of waiting for threads

from crashflow.video.yolo import load_model

video, size_px, output = sys.argv[1:]
started, centres = time.perf_counter(), []
for result in load_model("weights.pt").track(
    video, stream=True, imgsz=int(size_px), tracker="bytetrack.yaml", verbose=False
):
    torch.set_num_threads(os.cpu_count())  # its own choice is one fewer
    centres.append(result.boxes.xywh[result.boxes.cls == 0, :2].cpu().numpy())
Path(output).write_bytes(pickle.dumps((time.perf_counter() - started, centres)))
