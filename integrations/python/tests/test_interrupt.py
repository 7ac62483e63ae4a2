import subprocess
import sys

import pytest

# The signal is sent by a Python thread once the room is under way, which it can only do if the GIL is free.
SCRIPT = """
import os, signal, sys, threading, time
import roomwalk

def interrupt():
    began = time.process_time()
    while time.process_time() < began + 0.3:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)

endless = roomwalk.Rule.from_yaml('''
mode: walk
vars: {tick: 0..1000000000}
actions:
  wait: {when: "count(wall) == 0", do: [set tick = tick + 1, mark wall, clear wall]}
''')
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, daemon=True).start()
try:
    print(roomwalk.evaluate(endless, [{"grid": "S.G"}] * 200, threads=int(sys.argv[1])))
except KeyboardInterrupt:
    print("interrupted, then", roomwalk.evaluate("four-way", [{"grid": "SG"}])[0]["outcome"])
"""


@pytest.mark.parametrize("threads", ["1", "2"])
def test_ctrl_c_stops_slow_rooms(threads):
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, threads], text=True, timeout=60)
    assert printed == "interrupted, then goal\n"
