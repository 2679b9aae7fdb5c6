"""What the module returns and raises, which is the same with and without a profiler."""

import contextlib
import inspect
import pickle
import sys
import threading
import unittest

import roctx
from roctx.context_decorators import RoctxProfiler, RoctxRange


def depth():
    roctx.rangePush("probe")
    return roctx.rangePop()


@RoctxRange("descend")
def descend(levels, *, then=depth):
    """Goes down."""
    return descend(levels - 1, then=then) if levels else then()


class Functions(unittest.TestCase):
    def test_levels_and_ids(self):
        self.assertEqual([roctx.rangePush("a"), roctx.rangePush(msg="b")], [0, 1])
        self.assertEqual([roctx.rangePop() for _ in range(3)], [1, 0, -1])
        self.assertEqual([roctx.rangeStart("a"), roctx.rangeStart("b")], [1, 2])

    def test_none(self):
        for function in roctx.mark, roctx.rangeStart, roctx.rangeStop:
            self.assertIsNone(function(None))
        self.assertRaises(TypeError, roctx.rangePush, None)

    def test_threads_names_and_version(self):
        self.assertEqual(roctx.getThreadId(), threading.get_native_id())
        self.assertEqual([roctx.nameOsThread("t"), roctx.nameHipDevice("d", device_id=1)], [0, 0])
        self.assertEqual(
            "{major}.{minor}.{patch}".format(**roctx.version_info), roctx.version_info["version"]
        )


class Contexts(unittest.TestCase):
    def tearDown(self):
        self.assertEqual(depth(), 0)

    def test_with_yields_the_level(self):
        with RoctxRange("a") as outer, RoctxRange(msg="\udc80") as inner:
            self.assertEqual((outer, inner), (0, 1))

    def test_none_makes_no_range(self):
        with RoctxRange("outer"):
            for context in RoctxRange(), RoctxRange(None):
                with context as entered:
                    self.assertEqual((entered, entered.msg, depth()), (context, None, 1))
            self.assertEqual((RoctxRange()(depth)(), depth()), (1, 1))

    def test_wrong_arguments(self):
        for arguments, keywords in ((3,), {}), (("a", "b"), {}), ((), {"text": "a"}):
            self.assertRaises(TypeError, RoctxRange, *arguments, **keywords)

    def test_an_exception_closes_the_range_and_passes_on(self):
        self.assertRaises(ZeroDivisionError, descend, 3, then=lambda: 1 / 0)

    def test_exit_stack(self):
        with contextlib.ExitStack() as stack:
            self.assertEqual([stack.enter_context(RoctxRange("a")) for _ in range(2)], [0, 1])

    def test_a_range_gives_its_message_back(self):
        message = str(object())
        before = sys.getrefcount(message)
        self.assertIs(RoctxRange(message).msg, message)
        self.assertEqual(sys.getrefcount(message), before)

    def test_a_decorated_function_is_still_itself(self):
        self.assertEqual((descend.__name__, descend.__doc__), ("descend", "Goes down."))
        self.assertEqual(list(inspect.signature(descend).parameters), ["levels", "then"])
        self.assertIs(pickle.loads(pickle.dumps(descend)), descend)

    def test_methods(self):
        class Solver:
            @RoctxProfiler()
            @RoctxRange("method")
            def solve(self):
                return self, depth()

        solver = Solver()
        self.assertEqual(solver.solve(), (solver, 1))
        roctx.profilerResume()

    def test_recursion_on_threads(self):
        barrier, found = threading.Barrier(3), set()

        def at_the_bottom():
            barrier.wait()
            found.add(depth())

        threads = [
            threading.Thread(target=descend, args=(levels,), kwargs={"then": at_the_bottom})
            for levels in (0, 4, 300)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(found, {1, 5, 301})


if __name__ == "__main__":
    unittest.main()
