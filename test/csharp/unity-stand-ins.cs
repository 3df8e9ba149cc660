// Just enough of Unity's documented API to run the wrapper and the example plugins.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public class Object
    {
        bool isDestroyed;
        public virtual string name { get; set; }
        public static void DestroyImmediate(Object target) { target.isDestroyed = true; }
        static object Alive(Object target) { return (object)target == null || target.isDestroyed ? null : target; }
        public static bool operator ==(Object a, Object b) { return Alive(a) == Alive(b); }
        public static bool operator !=(Object a, Object b) { return !(a == b); }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform { get { return gameObject.transform; } }
        public override string name { get { return gameObject.name; } }
    }

    public class Transform : Component
    {
        internal readonly List<Transform> children = new List<Transform>();
        public Transform parent { get; private set; }
        public int childCount { get { return children.Count; } }
        public Transform GetChild(int index) { return children[index]; }
        public void SetParent(Transform to) { parent = to; to.children.Add(this); }
    }

    public class GameObject : Object
    {
        internal static readonly List<GameObject> all = new List<GameObject>();
        readonly List<Component> components = new List<Component>();
        public int missingScripts;
        public Transform transform { get; private set; }
        public bool activeSelf { get; private set; }

        public GameObject(string name)
        {
            this.name = name;
            activeSelf = true;
            transform = AddComponent<Transform>();
            all.Add(this);
        }

        public void SetActive(bool value) { activeSelf = value; }

        public T AddComponent<T>() where T : Component, new()
        {
            var component = new T { gameObject = this };
            components.Add(component);
            return component;
        }

        public T[] GetComponentsInChildren<T>(bool includeInactive = false)
        {
            if (!activeSelf && !includeInactive) return new T[0];
            var below = transform.children.SelectMany(child => child.gameObject.GetComponentsInChildren<T>(includeInactive));
            return components.OfType<T>().Concat(below).ToArray();
        }
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 zero { get { return new Vector3(); } }
        public float magnitude { get { return (float)Math.Sqrt(x * x + y * y + z * z); } }
        public Vector3 normalized { get { return new Vector3(x / magnitude, y / magnitude, z / magnitude); } }
    }

    public static class Debug
    {
        public static void LogWarning(object message) { Console.Error.WriteLine("Warning " + message); }
        public static void LogError(object message) { Console.Error.WriteLine("Error " + message); }
    }
}

namespace UnityEngine.AI
{
    public class NavMeshAgent : Component
    {
        public float speed { get; set; }
        public float radius { get; set; }
    }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        public string name { get { return "마을"; } }
        public GameObject[] GetRootGameObjects() { return GameObject.all.Where(each => each.transform.parent == null).ToArray(); }
    }

    public static class SceneManager
    {
        public static Scene GetActiveScene() { return new Scene(); }
    }
}

namespace UnityEditor
{
    public static class GameObjectUtility
    {
        public static int GetMonoBehavioursWithMissingScriptCount(UnityEngine.GameObject target) { return target.missingScripts; }
    }
}

#if ADDRESSABLES
namespace UnityEditor.AddressableAssets.Settings
{
    public class AddressableAssetEntry
    {
        public string AssetPath { get; set; }
        public HashSet<string> labels { get; set; }
    }

    public class AddressableAssetGroup : UnityEngine.Object
    {
        public string Name { get; set; }
        public ICollection<AddressableAssetEntry> entries { get; set; }
    }

    public class AddressableAssetSettings : UnityEngine.Object
    {
        public List<AddressableAssetGroup> groups { get; set; }
    }
}

namespace UnityEditor.AddressableAssets
{
    public static class AddressableAssetSettingsDefaultObject
    {
        public static Settings.AddressableAssetSettings Settings { get; set; }
        public static bool SettingsExists { get { return Settings != null; } }
    }
}
#endif

namespace Unity.AI.Assistant.Agent.Dynamic.Extension.Editor
{
    public interface IRunCommand
    {
        void Execute(ExecutionResult result);
    }

    public class ExecutionResult
    {
        public void Log(string text, params object[] arguments) { Console.Write(text); }
    }
}
