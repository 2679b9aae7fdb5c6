// Test cases, sections, generators and assertions, spelt as in Catch2.
//
// A case runs once for each of its innermost sections and each value of its generators.
#pragma once

#include <cstddef>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace rocspec {

// Ends the current case as failed.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Case {
  std::string name;
  void (*body)();
};

inline std::vector<Case>& cases() {
  static std::vector<Case> all;
  return all;
}

inline bool add_case(void (*body)(), const char* name, const char* /* tags */ = "") {
  cases().push_back({name, body});
  return true;
}

// Remembers, from one pass through a case to the next, what has been visited.
class Walk {
 public:
  // A section, a generator, or the case itself.
  struct Branch {
    std::map<std::string, Branch> children;
    std::size_t value = 0;
    std::size_t values = 1;
    bool is_done = false;
    bool has_more_below = false;
  };

  std::string case_name;

  void run(const Case& one) {
    Branch root;
    case_name = one.name;
    path_.clear();
    while (!root.is_done) {
      has_left_a_section_ = false;
      open(root);
      one.body();
      close_down_to(0);
    }
  }

  // Returns the depth to give to `leave`, or 0 if this pass goes by the section.
  std::size_t enter(const std::string& key) {
    Branch& section = path_.back()->children[key];
    if (section.is_done) return 0;
    if (has_left_a_section_) {
      path_.back()->has_more_below = true;
      return 0;
    }
    open(section);
    return path_.size() - 1;
  }

  void leave(std::size_t depth) {
    close_down_to(depth);
    has_left_a_section_ = true;
  }

  // Which of its values a generator gives in this pass. It stays open to the end of its section.
  std::size_t choose(const std::string& key, std::size_t values) {
    Branch& generator = path_.back()->children[key];
    generator.values = values;
    open(generator);
    return generator.value;
  }

 private:
  void open(Branch& branch) {
    branch.has_more_below = false;
    path_.push_back(&branch);
  }

  void close_down_to(std::size_t depth) {
    while (path_.size() > depth) {
      Branch& branch = *path_.back();
      path_.pop_back();
      if (!branch.has_more_below) {
        branch.is_done = branch.value + 1 >= branch.values;
        if (!branch.is_done) {
          ++branch.value;
          branch.children.clear();
        }
      }
      if (!branch.is_done && !path_.empty()) path_.back()->has_more_below = true;
    }
  }

  std::vector<Branch*> path_;
  bool has_left_a_section_ = false;
};

inline Walk walk;

class Section {
 public:
  Section(const char* place, const std::string& name) : depth_(walk.enter(place + (' ' + name))) {}
  Section(const Section&) = delete;
  Section& operator=(const Section&) = delete;
  ~Section() {
    if (depth_ != 0) walk.leave(depth_);
  }
  explicit operator bool() const { return depth_ != 0; }

 private:
  std::size_t depth_;
};

// All values take the type of the first.
template <typename First, typename... Rest>
First generate(const char* place, First first, Rest... rest) {
  const First values[] = {first, static_cast<First>(rest)...};
  return values[walk.choose(place, 1 + sizeof...(rest))];
}

[[noreturn]] inline void fail(const char* place, const std::string& cause) {
  throw Failure(place + (": " + cause));
}

}  // namespace rocspec

#define ROCSPEC_QUOTE_(text) #text
#define ROCSPEC_QUOTE(text) ROCSPEC_QUOTE_(text)
#define ROCSPEC_JOIN_(left, right) left##right
#define ROCSPEC_JOIN(left, right) ROCSPEC_JOIN_(left, right)
#define ROCSPEC_PLACE __FILE__ ":" ROCSPEC_QUOTE(__LINE__)
#define ROCSPEC_TEXT(pieces) \
  [&] { std::ostringstream rocspec_text; rocspec_text << pieces; return rocspec_text.str(); }()

#define ROCSPEC_CASE(function, ...)                                    \
  static void function();                                              \
  [[maybe_unused]] static const bool ROCSPEC_JOIN(function, _added) =  \
      rocspec::add_case(function, __VA_ARGS__);                        \
  static void function()

#define TEST_CASE(...) ROCSPEC_CASE(ROCSPEC_JOIN(rocspec_case_, __COUNTER__), __VA_ARGS__)
#define SECTION(name) \
  if (const rocspec::Section ROCSPEC_JOIN(rocspec_section_, __COUNTER__){ROCSPEC_PLACE, name})
#define DYNAMIC_SECTION(pieces) SECTION(ROCSPEC_TEXT(pieces))
#define GENERATE(...) rocspec::generate(ROCSPEC_PLACE, __VA_ARGS__)
#define FAIL(pieces) rocspec::fail(ROCSPEC_PLACE, ROCSPEC_TEXT(pieces))
#define REQUIRE(...) \
  ((__VA_ARGS__) ? void() : rocspec::fail(ROCSPEC_PLACE, "`" #__VA_ARGS__ "` is false"))
#define REQUIRE_FALSE(...) \
  ((__VA_ARGS__) ? rocspec::fail(ROCSPEC_PLACE, "`" #__VA_ARGS__ "` is true") : void())
