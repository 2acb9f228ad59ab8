#pragma once

#include "base/error.h"
#include "search/investigate.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace neartie::cli {

enum ExitStatus { NoDifference = 0, Differs = 1, Failure = 2, Inconclusive = 3, SkipCommit = 125, AbortBisect = 128 };

/// No server gave an answer. Unlike a fault in the study or the flags, that may be the fault of the build under test.
struct ServerFailure : Error {
    using Error::Error;
};

/// Every flag of every command. Each command reads its own.
struct Arguments {
    std::vector<std::string> inputs;
    std::string out;
    bool json = false;
    bool all = false;
    std::string junit;
    std::string gate;
    std::vector<std::string> switches;
    bool resume = false;
    bool dryRun = false;
    bool noPrompts = false;
    bool wholeLogs = false;
    std::vector<std::string> mask;
    std::vector<std::string> unmask;
    std::optional<std::uint64_t> seed;
    std::vector<std::string> prompts;
    std::string curl;
    std::string requests;
    bool allowCalls = false;
    int listen = 0;
    std::string against;
    std::optional<double> maxKl;
    std::string savePrompts;
    std::string model;
    std::string apiKeyEnv;
    std::optional<double> budgetSeconds;
    std::vector<int> widths;
    std::optional<int> maxTokens, promptTokens, rounds;
    std::vector<std::string> command; ///< The words after `--`.
    GivenLimits limits;
    std::string ssh;
    std::optional<std::string> slurm;
    std::optional<int> nodes;
    std::string cause;
    std::vector<int> pair;
    std::string operatorFolder;
    std::string card, lesson;
    std::string theme = "light";

    bool namesWorkload() const { return !curl.empty() || !requests.empty(); }
};

// Each gives its exit status, or throws Error.
int investigateCommand(const Arguments& arguments);
int runCommand(const Arguments& arguments);
int checkCommand(const Arguments& arguments);
int demoCommand(const Arguments& arguments);
int showCommand(const Arguments& arguments);
int compareCommand(const Arguments& arguments);
int isolateCommand(const Arguments& arguments);
int traceCommand(const Arguments& arguments);
int mapCommand(const Arguments& arguments);
/// Becomes the server, and so returns only by throwing.
int invariantCommand(const Arguments& arguments);
int recordCommand(const Arguments& arguments);
int diffCommand(const Arguments& arguments);
int exportCommand(const Arguments& arguments);
int verifyCommand(const Arguments& arguments);

} // namespace neartie::cli
