"""What the module returns and raises, which is the same with and without a profiler."""

import asyncio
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


class Suspended(unittest.TestCase):
    def tearDown(self):
        self.assertEqual(depth(), 0)

    def test_a_generator_is_in_its_range_only_while_it_runs(self):
        @RoctxRange("step")
        def echo():
            try:
                given = yield depth()
                yield given
            except KeyError:
                yield "caught"
            return "result"

        self.assertTrue(inspect.isgeneratorfunction(echo))
        steps = echo()
        self.assertEqual([next(steps), depth(), steps.send(7)], [1, 0, 7])
        self.assertEqual(steps.throw(KeyError()), "caught")
        with self.assertRaises(StopIteration) as stop:
            next(steps)
        self.assertEqual(stop.exception.value, "result")

    def test_closing_a_generator_runs_its_cleanup_in_a_range(self):
        found = []

        @RoctxRange("step")
        def endless():
            try:
                with RoctxRange("held"):
                    yield
            finally:
                found.append(depth())

        steps = endless()
        next(steps)
        found.append(depth())
        steps.close()
        self.assertEqual(found, [0, 1])

    def test_tasks_leave_the_threads_stack_alone(self):
        shared = RoctxRange("shared")

        @shared
        async def task(turns):
            with shared, shared as level:
                for _ in range(turns):
                    await asyncio.sleep(0)
                with contextlib.ExitStack() as stack:
                    return level, depth(), stack.enter_context(shared), depth()

        async def main():
            cancelled = asyncio.create_task(task(100))
            results = await asyncio.gather(task(1), task(3))
            cancelled.cancel()
            return results

        self.assertTrue(inspect.iscoroutinefunction(task))
        with RoctxRange("outer"):
            self.assertEqual(asyncio.run(main()), [(0, 1, 1, 2)] * 2)
            self.assertEqual(depth(), 1)

    def test_async_generators(self):
        events, abandoned = [], []

        @RoctxRange("step")
        async def echo():
            try:
                yield (yield "first")
            except KeyError:
                yield "caught"
            finally:
                await asyncio.sleep(0)
                events.append("cleaned")

        async def main():
            asyncio.get_running_loop().set_exception_handler(lambda _, error: events.append(error))
            steps = echo()
            events.extend(
                [await anext(steps), await steps.asend(7), await steps.athrow(KeyError())]
            )
            events.append(await anext(steps, "end"))
            abandoned.append(echo())
            await anext(abandoned[0])

        self.assertTrue(inspect.isasyncgenfunction(echo))
        asyncio.run(main())
        self.assertEqual(events, ["first", 7, "caught", "cleaned", "end", "cleaned"])


if __name__ == "__main__":
    unittest.main()
