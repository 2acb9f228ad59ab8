#pragma once

#include "model/names.h"

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

class Adapter;
struct Connection;

/// What is known of a server, for choosing its remedies and their values.
struct ServerSetup {
    std::string version;
    int width = 1; ///< The widest round.
    int slotCount = 1;
    // These two are from its map of kernels, if there is one.
    std::vector<std::string> backends;
    std::optional<std::size_t> rowsUnderEveryBoundary;

    /// Of its machine. A GPU counts unless there is known to be none, and the usual CPU is x86-64.
    bool hasGpu = false, hasOtherCpu = false;

    bool uses(std::string_view backend) const;
};

/// Switches that together may take a factor away on an engine.
struct Remedy {
    std::string factor;
    /// Each is flags, NAME=value for the environment, or a field of the request. {width}, {slots} and {rows} stand for
    /// those of the setup.
    std::vector<std::string> switches;
    bool (*appliesTo)(const ServerSetup& setup) = nullptr; ///< Null: to any server.

    /// Empty if it does not apply, or if it needs a value that is not known.
    std::vector<std::string> switchesFor(const ServerSetup& setup) const;
};

/// For an engine that is built on ggml. For each factor that acts by changing the rows of a step, these are the
/// invariant kernels, and then `underBoundary`, which keeps a step's rows under {rows}. The others follow.
std::vector<Remedy> remediesForGgml(const std::string& underBoundary, std::vector<Remedy> others);

/// The variables that turn ggml's fused kernels off, on each of its backends.
std::vector<std::string> switchesAgainstFusion();

/// Factors that an engine's own manual says may change answers.
struct KnownBehaviour {
    std::vector<std::string> factors;
    std::string url;
};

/// An arm's `command` and `env`, for the user to fill in.
struct LaunchTemplate {
    std::string command; ///< Empty if the engine is only attached to.
    std::map<std::string, std::string> env;
};

/// What can be loaded into a server to see its operators. Both are in app/tracer.
enum class Tracer { None, Ggml, PyTorch };

/// A kind of server.
struct Engine {
    std::string name;
    /// The adapter, or null if the server is not of this kind. With `insist`, the study has said that it is.
    std::unique_ptr<Adapter> (*connect)(const Connection& connection, bool insist);
    KnownBehaviour known;
    std::vector<Remedy> remedies;
    /// With this switch, requests still overlap, but each step has one row.
    std::string unbatchingSwitch;
    /// A JSON object of the fields that make it go on with a last turn of the assistant's, if it needs any.
    std::string fieldsToContinue;
    std::string disclaimer; ///< Stands beside every result from this engine.
    LaunchTemplate launchTemplate;
    /// For an engine whose /health generates: what its log says once it has warmed up. Newer ones have /ready.
    std::string readyLine;
    Tracer tracer = Tracer::None;
    /// A server that lists its models as `owned_by` one of these is of this kind, whatever else it looks like.
    std::vector<std::string> owners;
    /// Patterns for what its log says of its build, its backend and its model. What they match is all that a bundle
    /// holds of the log by default, so none may match text that a user or a request can choose, but for a model's name.
    std::vector<std::string> logLines;
};

/// In the order of detection. The last takes any server.
const std::vector<Engine>& engines();
/// Null if there is none of that name.
const Engine* findEngine(std::string_view name);

/// Null unless the owner of a server's models says what it is.
const Engine* engineOfOwner(std::string_view owner);

Tracer tracerOf(std::string_view engine);
/// The parts of a log that match the engine's `logLines`, each once. A server that never got ready has no engine, and
/// is held against them all.
std::vector<std::string_view> recognisedLinesIn(std::string_view log, std::string_view engine);

Engine decisionEngine();
Engine labEngine();
Engine llamaEngine();
Engine messagesEngine();
Engine mlxEngine();
Engine ollamaEngine();
Engine oneBitEngine();
Engine openAiEngine();
Engine responsesEngine();
Engine sglangEngine();
Engine strataEngine();
Engine teiEngine();
Engine togetherEngine();
Engine tritonEngine();
Engine vllmEngine();

} // namespace neartie
